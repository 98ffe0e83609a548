# The full image has a compiler, for platforms on which a dependency has no wheel.
FROM python:3.11 AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/aspectstream \
    && /opt/aspectstream/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home aspectstream \
    && install -d -o aspectstream -g aspectstream /var/cache/aspectstream /var/lib/aspectstream
COPY --from=build /opt/aspectstream /opt/aspectstream
ENV PATH=/opt/aspectstream/bin:$PATH \
    ASPECTSTREAM_CACHE_DIR=/var/cache/aspectstream
USER 10001
WORKDIR /home/aspectstream
EXPOSE 6066
ENTRYPOINT ["aspectstream"]
CMD ["worker"]
