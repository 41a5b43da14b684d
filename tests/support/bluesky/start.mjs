// Runs a PDS and its directory of DIDs on loopback, until the process OWNER_PID ends.
// node start.mjs PACKAGES_FOLDER EMPTY_FOLDER PORT OWNER_PID
import { randomBytes } from 'node:crypto'
import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { text } from 'node:stream/consumers'

const [packages, folder, port, owner] = process.argv.slice(2)
const require = createRequire(`${packages}/`)

const stop = () => {
  rmSync(folder, { recursive: true, force: true })
  process.exit()
}
process.on('SIGTERM', stop)
setInterval(() => {
  try {
    process.kill(Number(owner), 0)
  } catch {
    stop()
  }
}, 500)

// Named localhost, because the PDS distrusts a directory at a bare IP address.
const serve = (handler) =>
  new Promise((resolve) => {
    const server = createServer(handler).listen(0, '127.0.0.1', () =>
      resolve(`http://localhost:${server.address().port}`),
    )
  })

// A PDS has one AppView, but each test has its own fake. Those that a request is not for answer 421.
const fakes = new Set()
async function relay(request, response) {
  if (request.url === '/fakes') {
    fakes[request.method === 'DELETE' ? 'delete' : 'add'](await text(request))
    return response.end()
  }
  const headers = { authorization: request.headers.authorization ?? '' }
  for (const fake of fakes) {
    const answer = await fetch(fake + request.url, { headers }).catch(() => null)
    if (answer && answer.status !== 421) {
      return response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text())
    }
  }
  response.writeHead(400, { 'content-type': 'application/json' }).end('{"error": "InvalidRequest"}')
}

const plc = require('@did-plc/server')
const { PDS } = await import(require.resolve('@atproto/pds'))
const secret = () => randomBytes(32).toString('hex')
const addresses = {
  url: `http://localhost:${port}`,
  directory: await serve(plc.PlcServer.create({ db: plc.Database.mock() }).app),
  relay: await serve(relay),
}
const pds = await PDS.fromEnv({
  port: Number(port),
  devMode: true,
  inviteRequired: false,
  enableDidDocWithSession: true,
  dataDirectory: folder,
  blobstoreDiskLocation: `${folder}/blobs`,
  rateLimitsEnabled: true,
  rateLimitBypassKey: 'tests',
  didPlcUrl: addresses.directory,
  bskyAppViewUrl: addresses.relay,
  bskyAppViewDid: 'did:web:api.bsky.app',
  jwtSecret: secret(),
  adminPassword: secret(),
  plcRotationKeyK256PrivateKeyHex: secret(),
})
// By itself it would listen on every interface.
const listen = pds.app.listen.bind(pds.app)
pds.app.listen = (number) => listen(number, '127.0.0.1')
await pds.start()
writeFileSync(`${folder}/starting.json`, JSON.stringify(addresses))
renameSync(`${folder}/starting.json`, `${folder}/ready.json`)
