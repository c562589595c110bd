// A running import. However it ends, its page then shows the report or the cause.
import { follow } from "./jobs.js";

const place = document.querySelector("[data-import-job]");
const reload = () => location.reload();
follow(place.dataset.importJob, place).then(reload, reload);
