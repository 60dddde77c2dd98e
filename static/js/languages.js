// Switching language loads the page again. This carries over what was typed or chosen in its forms, within the tab.
{
  const fields = () => [...document.querySelectorAll("main :is(input, select, textarea)[name]")]
    .filter((field) => !["hidden", "password", "file"].includes(field.type));
  const ticks = (field) => ["checkbox", "radio"].includes(field.type);
  const key = (field) => (ticks(field) ? `${field.name}=${field.value}` : field.name);
  const property = (field) => (ticks(field) ? "checked" : "value");

  for (const link of document.querySelectorAll(".languages a[hreflang]")) {
    link.addEventListener("click", () => {
      const values = Object.fromEntries(fields().map((field) => [key(field), field[property(field)]]));
      sessionStorage.setItem("typed", JSON.stringify({ path: location.pathname, values }));
    });
  }

  // After the page's other scripts, so that a search is suggested again.
  addEventListener("DOMContentLoaded", () => {
    const typed = JSON.parse(sessionStorage.getItem("typed"));
    sessionStorage.removeItem("typed");
    for (const field of typed?.path === location.pathname ? fields() : []) {
      const value = typed.values[key(field)];
      if (value === undefined || value === field[property(field)]) continue;
      field[property(field)] = value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
}
