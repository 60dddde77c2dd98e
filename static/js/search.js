// Shows matches as the reader types. Without this, the form works as any other.
const form = document.querySelector("[data-suggestions-url]");
const results = document.getElementById("found");
let latest = 0;
let pause;

async function suggest() {
  const asked = ++latest;
  history.replaceState({ typed: form.elements.q.value }, "");
  const query = new URLSearchParams({ q: form.elements.q.value });
  const response = await fetch(`${form.dataset.suggestionsUrl}?${query}`);
  const html = await response.text();
  if (response.ok && asked === latest) results.innerHTML = html;
}

form.elements.q.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(suggest, 150);
});

// Back from a player's page.
addEventListener("pageshow", () => {
  if (!history.state?.typed) return;
  form.elements.q.value = history.state.typed;
  suggest();
});
