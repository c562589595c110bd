// <form data-download> asks for a file with its filled fields, and shows a refusal in place.
import { element, outcomeOf, problem } from "./dom.js";
import { showProgress } from "./jobs.js";

async function download(form) {
  const outcome = outcomeOf(form);
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  showProgress(outcome, "Preparing the file");
  try {
    const response = await fetch(`${form.getAttribute("action")}?${query}`);
    if (!response.ok) return outcome.replaceChildren(problem((await response.json()).detail));
    const [, plain, encoded] = response.headers.get("Content-Disposition").match(/filename(?:="(.*)"|\*=utf-8''(.*))/);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: plain ?? decodeURIComponent(encoded) }).click();
    URL.revokeObjectURL(href);
    outcome.replaceChildren();
  } catch {
    outcome.replaceChildren(problem("The download broke off. Check your connection and try again."));
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-download]")) return;
  event.preventDefault();
  download(event.target);
});
