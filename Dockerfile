FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/oddsmith && /opt/oddsmith/bin/pip install --no-cache-dir "/source[postgres]"

FROM python:3.15-slim
COPY --from=build /opt/oddsmith /opt/oddsmith
RUN useradd --uid 10001 --create-home oddsmith && install -d -m 700 -o oddsmith /data && mkdir /config
USER oddsmith
WORKDIR /home/oddsmith
ENV PATH=/opt/oddsmith/bin:$PATH ODDSMITH_DATA_DIR=/data ODDSMITH_CONFIG_DIR=/config
# Docker's restart policies ignore the exit status, and Discord resets a token after 1,000 logins in a day.
ENV ODDSMITH_DELAY_EXIT=1
VOLUME /data
ENTRYPOINT ["oddsmith"]
