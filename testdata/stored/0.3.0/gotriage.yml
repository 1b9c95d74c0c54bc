rerun-failed: 3
fail-on: [json-only]
junitfile: out/junit.xml

inputs:
  ./db/...: ["migrations/**"]
ignore: ["docs/**"]
legs:
  db: { packages: [./db/...], flags: -p 2 }
policy-paths: ["scripts/ci/**"]
base-budget: 10s
tests:
  - package: ./e2e/...
    rerun-failed: 5
    rerun-delay: 2s
  - package: ./store
    test: TestUpload/large
    quarantine: { until: 2027-02-01, owner: "@shop/storage", reason: the bucket is slow, match: connection reset }
test-timeout: 30s
redact: [DATABASE_URL]
quick: true
