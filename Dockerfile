FROM node:24-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --loglevel=error
RUN npm install --global --prefix /opt/testloop --ignore-scripts --no-audit --no-fund ./testloop-*.tgz

FROM golang:1.26-trixie AS go
FROM maven:3.9-eclipse-temurin-21 AS maven
FROM gradle:9-jdk21 AS gradle
FROM rust:1-slim-trixie AS rust
RUN rustup component add llvm-tools rustfmt

FROM node:24-trixie-slim
# gcc links Rust and cgo. tini reaps the processes that a test leaves behind.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      ca-certificates gcc git libc6-dev python3 python3-coverage python3-pytest python3-venv tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=go /usr/local/go /usr/local/go
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo/bin /usr/local/cargo/bin
COPY --from=maven /opt/java/openjdk /opt/java/openjdk
COPY --from=maven /usr/share/maven /opt/maven
COPY --from=gradle /opt/gradle /opt/gradle
COPY --from=build /opt/testloop /opt/testloop

# Any user may write the home folder, so that the container can run as the owner of the mounted projects.
RUN install -d -m 1777 /home/testloop /workspace
ENV HOME=/home/testloop \
    LANG=C.UTF-8 \
    JAVA_HOME=/opt/java/openjdk \
    RUSTUP_HOME=/usr/local/rustup \
    PATH=/opt/testloop/bin:/usr/local/go/bin:/usr/local/cargo/bin:/opt/java/openjdk/bin:/opt/maven/bin:/opt/gradle/bin:$PATH
# Java takes the home folder from the user's account, not from HOME.
RUN usermod --home /home/testloop node
USER 1000:1000
WORKDIR /workspace

EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/healthz').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["tini", "--"]
CMD ["testloop-mcp", "--transport", "http", "--addr", ":8080", "--root", "/workspace"]
