// One list chooses a round's units, though the API takes them as `units` or as `sample`.
const source = document.getElementById("source");

function apply() {
  const chosen = Number(source.value) ? "sample" : source.value;
  source.form.elements.sample.value = source.value;
  for (const part of source.form.querySelectorAll("[data-source]")) part.hidden = part.disabled = part.dataset.source !== chosen;
}

if (source) {
  source.addEventListener("change", apply);
  apply();
}
