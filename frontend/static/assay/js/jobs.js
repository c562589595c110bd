// Progress of background jobs.
import { ApiError, call } from "./api.js";
import { element } from "./dom.js";

export function showProgress(place, message, share) {
  const bar = element("progress", { "aria-label": message, value: share || null });
  place.replaceChildren(element("div", { class: "stack tight" }, element("span", { class: "muted" }, message), bar));
}

/** Show the job's progress in `place`. Resolves with the finished job, or throws why it failed. */
export async function follow(url, place) {
  for (let pause = 60; ; pause = Math.min(pause * 1.4, 1000)) {
    // A job outlives a restart of the server, so keep asking through one.
    const job = await call("GET", url).catch((error) => {
      if (error.status && error.status < 500) throw error;
    });
    if (job?.status === "done") return job;
    if (job?.status === "failed") throw new ApiError(job.error, 400);
    if (job?.status === "cancelled") throw new ApiError("The job was cancelled.", 400);
    if (job) showProgress(place, job.message || (job.status === "queued" ? `${job.title}: waiting its turn` : job.title), job.progress);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
