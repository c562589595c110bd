"""Archives for tests, written and restored through the API."""

from assay_jobs.models import Job
from assay_jobs.running import run_jobs
from tests.figures import figures_from


def download(client, project_id):
    job = client.post(f"/api/v1/projects/{project_id}/archives/").json()["job"]
    run_jobs()
    job = client.get(job["url"]).json()
    assert job["status"] == "done", job["error"]
    return b"".join(client.get(job["result"]["url"]).streaming_content)


def restore(client, archive, name=""):
    """The finished job."""
    url = "/api/v1/restores/" + (f"?name={name}" if name else "")
    job = client.generic("POST", url, archive, "application/zip").json()["job"]
    run_jobs()
    assert client.get(job["url"]).json()["finished_at"]
    return Job.objects.get(pk=job["id"])


def figures_of(client, project_id):
    def get(path):
        response = client.get(f"/api/v1/projects/{project_id}/{path}")
        if response.status_code == 202:
            run_jobs()
            return get(path)
        assert response.status_code == 200, (path, response.content)
        return b"".join(response.streaming_content).decode() if response.streaming else response.json()

    return figures_from(get)
