// Shows the table of points as the organiser types. The server works it out, so it cannot differ from the awards.
const form = document.querySelector("[data-table-url]");
const shownFor = ["kind", "boards", "named_table", "special_table", "ends_at", "first_day"];
let latest = 0;

form.addEventListener("input", async (event) => {
  if (!shownFor.includes(event.target.name)) return;
  const asked = ++latest;
  const url = new URL(form.dataset.tableUrl, location);
  for (const name of shownFor) url.searchParams.set(name, form.elements[name]?.value ?? "");
  const response = await fetch(url, { redirect: "manual" });
  const html = await response.text();
  if (response.ok && asked === latest) document.getElementById("table-of-points").innerHTML = html;
});
