"""Imports and exports through the API, with the job run in this process."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from assay_jobs.running import run_jobs


class Importing:
    def __init__(self, study, client):
        self.study, self.client = study, client

    def upload(self, path, content, filename="file.csv", **options):
        file = SimpleUploadedFile(filename, content.encode() if isinstance(content, str) else content)
        fields = {
            name: json.dumps(value) if isinstance(value, list | dict) else value
            for name, value in options.items()
        }
        return self.client.upload(self.study.api(path), {"file": file} | fields)

    def finish(self, response):
        """The job, once it has run."""
        assert response.status_code == 202, response.content
        run_jobs()
        return self.client.get(response.json()["job"]["url"]).json()

    def report(self, kind, content, **options):
        job = self.finish(self.upload(f"imports/{kind}/", content, **options))
        assert job["status"] == "done", job["error"]
        return job["result"]

    def error(self, kind, content, **options):
        job = self.finish(self.upload(f"imports/{kind}/", content, **options))
        assert job["status"] == "failed", job["result"]
        return job["error"]

    def export(self, what, **options):
        response = self.client.get(self.study.api(f"exports/{what}/"), options)
        assert response.status_code == 200, response.content
        return response.getvalue()
