// A page that polls for progress says so when the server stops answering.

const away = document.getElementById("server-away");
document.addEventListener("htmx:sendError", () => (away.hidden = false));
document.addEventListener("htmx:beforeSwap", () => (away.hidden = true));
