# The full image has a compiler, which three libraries need on Arm.
FROM python:3.11 AS build
# With commas, such as aws,notify.
ARG EXTRAS=
WORKDIR /src
COPY . .
RUN python -m venv /opt/aspectstream \
    && /opt/aspectstream/bin/pip install --no-cache-dir --constraint requirements.lock ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home aspectstream \
    && install -d -o aspectstream -g aspectstream /var/cache/aspectstream /var/lib/aspectstream
COPY --from=build /opt/aspectstream /opt/aspectstream
ENV PATH=/opt/aspectstream/bin:$PATH \
    ASPECTSTREAM_CACHE_DIR=/var/cache/aspectstream
USER 10001
WORKDIR /home/aspectstream
# The image holds its models, so it starts with no network and on a read-only root.
ARG LANGUAGES=en
RUN ASPECTSTREAM_LANGUAGES=$LANGUAGES aspectstream prefetch --no-servers
EXPOSE 6066
ENTRYPOINT ["aspectstream"]
CMD ["worker"]
