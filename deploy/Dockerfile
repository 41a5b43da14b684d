# From the checkout's root: docker build -f deploy/Dockerfile -t postdesk .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/postdesk && /opt/postdesk/bin/pip install --no-cache-dir "/source[s3]"

FROM python:3.12-slim
COPY --from=build /opt/postdesk /opt/postdesk
RUN useradd --uid 10001 --create-home postdesk && install -d -o postdesk -m 700 /data
ENV PATH=/opt/postdesk/bin:$PATH POSTDESK_DATA_DIR=/data PYTHONUNBUFFERED=1
USER postdesk
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["postdesk"]
CMD ["serve", "--host", "0.0.0.0"]
