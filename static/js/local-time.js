// Gives a coming event's time on the visitor's own clock. The server cannot, since pages are cached for everyone.
const localTime = new Intl.DateTimeFormat(document.documentElement.lang, {
  weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
});

for (const time of document.querySelectorAll(".your-time time")) {
  time.textContent = localTime.format(new Date(time.dateTime));
  time.parentElement.hidden = false;
}
