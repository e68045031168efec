"""Numbers, units, money, dates, times, rates and bounds, whatever their spelling."""
