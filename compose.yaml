services:
  testloop:
    build: .
    # Always built here: an image of this name in a registry is not ours.
    pull_policy: build
    # Other services of the same network call it by its name.
    command: [testloop-mcp, --transport, http, --addr, ":8080", --root, /workspace, --allow-host, testloop]
    user: ${TESTLOOP_USER:-1000:1000}
    environment:
      TESTLOOP_TOKEN: ${TESTLOOP_TOKEN:?set it to a long secret, such as the output of openssl rand -hex 32}
      # History is kept in each project's .testloop folder, unless one of these two variables is set.
      TESTLOOP_DATABASE_URL: ${TESTLOOP_DATABASE_URL:-${TESTLOOP_DATABASE_PASSWORD:+postgres://testloop:${TESTLOOP_DATABASE_PASSWORD}@postgres/testloop}}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - type: bind
        source: ${TESTLOOP_PROJECTS:?set it to the folder that holds your projects}
        target: /workspace
      - home:/home/testloop
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  # A shared history: set TESTLOOP_DATABASE_PASSWORD and add `--profile postgres`.
  postgres:
    image: postgres:17
    profiles: [postgres]
    environment:
      POSTGRES_USER: testloop
      # With none, the image refuses to start.
      POSTGRES_PASSWORD: ${TESTLOOP_DATABASE_PASSWORD:-}
    volumes:
      - history:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --username, testloop]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  history:
  # What Go, Cargo, Maven and Gradle download.
  home:
