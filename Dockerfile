FROM python:3.14-trixie AS compilers
COPY scripts/build_gensim.py /
RUN python /build_gensim.py /wheels

FROM python:3.14-slim-trixie

# For `assay backup` and `assay restore`. The client must be no older than the server: both are 17.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 assay \
    && install --directory --owner=assay --mode=700 /data

COPY . /src
COPY --from=compilers /wheels /wheels
RUN pip install --no-cache-dir --find-links /wheels --constraint /src/requirements.txt "/src[embeddings]"

USER assay
WORKDIR /data
ENV ASSAY_DATA=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["assay", "serve", "--host", "0.0.0.0"]
