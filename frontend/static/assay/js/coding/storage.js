// The browser's storage. It can be full or switched off, and coding must go on all the same.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** Store `value`, or with null forget it. Returns whether that worked. */
export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function recallAll(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map(recall).filter(Boolean);
  } catch {
    return [];
  }
}
