// A hidden tab's own timers slow to one a second or one a minute. A worker's do not.
setInterval(() => postMessage(null), 100);
