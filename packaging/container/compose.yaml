# PROJECTS=~/src docker compose up --detach
# docker compose exec cadre cadrectl run project-finisher "Make the failing tests pass" --project app --allow-exec
services:
  cadre:
    image: ${CADRE_IMAGE:-localhost/cadre}
    restart: unless-stopped
    stop_grace_period: 30s
    # One NAME=key a line; `cadrectl presets` lists the names.
    env_file: keys.env
    volumes:
      - data:/data
      - ${PROJECTS:?set PROJECTS to the folder that holds your repositories}:/work
    read_only: true
    # Checks build and run programs here.
    tmpfs: ["/tmp:exec,mode=1777", "/home/cadre:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    pids_limit: 4096

volumes:
  data:
