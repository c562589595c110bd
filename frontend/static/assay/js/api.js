// Calls to the REST API from a page.

/** A refusal or failure. `status` is 0 where the server could not be reached. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Send `body` (an object, or FormData) and return the parsed answer. */
export async function call(method, url, body, options = {}) {
  // Read on each call: signing in again in another tab changes it.
  const headers = { "X-CSRFToken": document.cookie.match(/(?:^|; )\w*csrftoken=([^;]+)/)?.[1] ?? "" };
  if (body !== undefined && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  let response, text;
  try {
    response = await fetch(url, { method, headers, body, ...options });
    text = await response.text();
  } catch {
    throw new ApiError("The server cannot be reached. Check your connection and try again.", 0);
  }
  const answer = text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : null;
  if (response.ok) return answer;
  throw new ApiError(answer?.detail ?? `The server answered with error ${response.status}.`, response.status);
}
