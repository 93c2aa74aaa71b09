// The server writes times in UTC. This shows them in the reader's own zone.

const FORMS = {
  date: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }),
  clock: new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
};

function localise() {
  for (const time of document.querySelectorAll("time[data-form]:not([title])")) {
    const moment = new Date(time.dateTime);
    time.textContent = FORMS[time.dataset.form].format(moment);
    time.title = moment.toLocaleString();
  }
}

localise();
document.addEventListener("htmx:load", localise);
