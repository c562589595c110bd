/** Make an element. Strings among the children become text, never markup. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.flat().filter((child) => child !== false && child != null));
  return made;
}

export const $ = (id) => document.getElementById(id);

/** Where a form shows its progress or its refusal. */
export const outcomeOf = (form) => form.querySelector("[data-outcome]") ?? form.appendChild(element("div", { "data-outcome": true, "aria-live": "polite" }));

export const problem = (message) => element("p", { class: "notice bad", role: "alert" }, message);

export function switchTheme() {
  const root = document.documentElement;
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
  // A cookie, so that the server can set the theme before the first paint.
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}
