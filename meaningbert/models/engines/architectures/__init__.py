"""How each family of encoders differs from BERT. The lean engine lists them."""
