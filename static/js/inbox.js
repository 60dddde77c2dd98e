// The next item can open between the two clicks of a double click, with its own button under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("a, button")) event.preventDefault();
}, true);
