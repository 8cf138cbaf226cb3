checks:
  - name: tests
    command: ["{python}", "-m", "unittest"]
