// Keys for the adjudication form. A control with data-key answers to that key.
const form = document.querySelector("#decision");
const isForText = (control) => control.matches("input:is([type=search], [name=reason])");

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  if (key === "Enter" && target.matches("[type=search]")) {
    event.preventDefault();
    form.querySelector(".choice:not([hidden]) input")?.click();
    return target.blur();
  }
  if (key === "Enter" && !target.closest("a, button, summary")) {
    event.preventDefault();
    return form.requestSubmit();
  }
  // In a number field, "e" picks a reason: nobody types an exponent there.
  const control = isForText(target) ? null : form.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (isForText(control)) control.focus();
  else control.click();
}

if (form) {
  document.addEventListener("keydown", onKey);
  form.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button?.dataset.reason) {
      form.elements.reason.value = button.dataset.reason;
      button.blur();
    }
    // These buttons need no label, but a reason all the same.
    if (button?.formNoValidate && !form.elements.reason.reportValidity()) event.preventDefault();
  });
  form.querySelector("[type=search]")?.addEventListener("input", ({ target }) => {
    for (const choice of form.querySelectorAll(".choice")) {
      choice.hidden = !choice.querySelector("span").textContent.toLowerCase().includes(target.value.toLowerCase());
    }
  });
}
