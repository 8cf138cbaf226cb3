checks:
  - name: tests
    command: ["{python}", "-m", "unittest", "discover", "-s", "tests"]
    timeout: 30
