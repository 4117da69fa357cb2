"""Pages in Chromium, through Playwright: finding and starting it, waiting, capturing and acting."""
