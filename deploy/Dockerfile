# The tests run its commands, but not Docker. From the repository's root: docker build -f deploy/Dockerfile -t remanent .
FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE requirements.lock /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[postgres,server]" \
    && useradd --create-home remanent
USER remanent
# Fetch the embedding model now, so that a container needs no network.
RUN python -c "import remanent; remanent.Memory('/tmp/check').close()" \
    && remanent doctor --store /tmp/check && rm -r /tmp/check
ENTRYPOINT ["remanent"]
CMD ["serve", "--host", "0.0.0.0"]
