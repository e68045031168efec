window.bringIntoView = (id) => {
  const box = document.getElementById(id), top = box?.getBoundingClientRect().top;
  const hidden = top + Math.min(box?.offsetHeight ?? 0, 330) - window.innerHeight;
  if (box?.offsetParent && hidden > 0) window.scrollBy({top: hidden + 12, behavior: "smooth"});
};

// Storage may be full or forbidden.
window.keepText = (id, text) => { try { sessionStorage.setItem(id, text) } catch {} };
window.keptText = (id) => { try { return sessionStorage.getItem(id) ?? "" } catch { return "" } };

// Once Gradio has lost its connection it runs no event, so the rest does without its events.
document.addEventListener("input", ({target}) => {
  const box = target.closest(".kept");
  if (!box) return;
  window.keepText(box.id, target.value);
  box.closest("[role=tabpanel]").querySelectorAll(".answer.block")
    .forEach((answer) => answer.classList.add("stale"));
});

setInterval(async () => {
  if (document.hidden || !window.hasAsked) return;
  const {root, api_prefix, app_id} = window.gradio_config;
  const now = await fetch(`${root}${api_prefix}/app_id`).then((r) => r.json()).catch(() => ({}));
  // A job that was under way is lost for good, and so is every job of a restarted server.
  const isLost = Number(now.app_id) !== Number(app_id);
  const stays = document.querySelector(".lost .answer .working");
  document.body.classList.toggle("lost", isLost || Boolean(stays));
}, 3000);
