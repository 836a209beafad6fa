names: [npx, pnpx, bunx]
traits: [npm]
handler: run-package
options:
  value: [-p, --package, -c, --call, -w, --workspace, --prefix, --registry]
  flag: [-y, --yes, --no, --no-install, -q, --quiet, --bun]
examples:
  npx -y vercel@latest --prod: deploy service in production
