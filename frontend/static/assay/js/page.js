// Behaviour that every page has.
import { problem, switchTheme } from "./dom.js";
import { applyConditions, submit } from "./forms.js";
import { follow } from "./jobs.js";

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (!target.form) return;
  applyConditions(target.form);
  if ("submitOnChange" in target.form.dataset) target.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-theme-switch]")) switchTheme();
  if (target.closest("[data-print]")) print();
  if (target.matches("[data-copy]")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    // The Clipboard API is missing on plain HTTP, which is how a laptop shares Assay on its network.
    if (document.execCommand("copy")) target.textContent = "Copied";
  }
});

function prepare(root) {
  applyConditions(root);
  // A table that scrolls sideways must be reachable by keyboard.
  for (const area of root.querySelectorAll(".scroll")) if (area.scrollWidth > area.clientWidth) area.tabIndex = 0;
  // scrollIntoView would move the page too, where the tabs are below the fold.
  for (const tab of root.querySelectorAll(".tabs > [aria-current]")) {
    const row = tab.parentElement;
    row.scrollLeft += Math.max(0, tab.getBoundingClientRect().right - row.getBoundingClientRect().right);
  }
  for (const place of root.querySelectorAll("[data-job]")) {
    follow(place.dataset.job, place).then(
      () => location.reload(),
      (error) => place.replaceChildren(problem(error.message)),
    );
  }
}

prepare(document);
document.addEventListener("htmx:afterSettle", ({ target }) => prepare(target));
document.querySelector(".sidebar [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
