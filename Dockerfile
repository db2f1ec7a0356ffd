FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/polquad
ENV PATH=/opt/polquad/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt requirements-local.txt ./
RUN pip install --require-hashes -r requirements.txt -r requirements-local.txt
COPY pyproject.toml README.md LICENSE ./
COPY adapters adapters
COPY bot bot
COPY core core
COPY storage storage
RUN pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home polquad \
    && install -d -o polquad -g polquad /data
COPY --from=build /opt/polquad /opt/polquad
# The models are cached in the volume too, so that a new container does not fetch them again.
ENV PATH=/opt/polquad/bin:$PATH POLQUAD_HOME=/data XDG_CACHE_HOME=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --timeout=20s --start-period=2m --retries=3 CMD ["polquad", "health"]
ENTRYPOINT ["polquad"]
CMD ["run"]
