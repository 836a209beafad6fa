# Words that tell a credential with no format of its own from a harmless value. `credentials.yaml` has the formats.

lists:
  # Words that make a key or a token a credential for certain.
  granting: [
    api, secret, access, private, priv, signing, encryption, master, license, licence, auth, app, application, client,
    consumer, subscription, account, shared, admin, service, hmac, aes, jwt, deploy, bearer, refresh, oauth, bot, root,
    security, webhook, session, preshared, crypt, unseal, recovery,
    ]
  # Words after which a name speaks of a secret, and holds none.
  about: [
    id, ids, name, names, file, filename, path, dir, url, uri, endpoint, type, kind, length, len, size, count, hash,
    digest, sha, checksum, fingerprint, thumbprint, ref, arn, version, prefix, suffix, pattern, regex, regexp, label,
    field, header, hint, format, policy, error, message, user, username, email, address, domain, host, provider, alias,
    expiry, expires, at, uuid, algorithm, usage, identifier, index, code, class, mask, pub, public, tenant, tag, nonce,
    ]
  # Words after a head that only say which one is meant.
  which: [
    value, val, string, str, data, base, b, hex, raw, plain, text, plaintext, old, new, v, prod, production, live, dev,
    staging, test, primary, secondary, confirmation, confirm, phrase,
    ]
  # A password that is made of these alone protects nothing.
  throw-away: [
    password, passwd, passphrase, pass, pwd, pw, word, secret, token, key, api, access, auth, private, client, jwt,
    bearer, session, refresh, my, the, a, some, any, new, old, other, another, super, very, top, strong, secure, long,
    random, good, bad, valid, default, test, testing, demo, dev, development, local, localhost, temp, ci, app, db,
    database, admin, root, user, username, guest, login, postgres, postgresql, mysql, mariadb, mongo, redis, rabbitmq,
    minio, elastic, docker, foo, bar, baz, abc, abcd, def, xyz, qwerty, asdf, letmein, hunter, welcome, hello, world,
    open, sesame, aladdin, keyboard, cat, value, string, none, "null", "true", "false", undefined, required, optional,
    hidden, masked, sensitive, filtered, unknown, empty, unset, blah, credentials, anonymous,
    ]
  # Where a secret is kept, or what is left of it once encrypted or hashed, and how public keys start.
  pointers: [
    ./, ../, "~/", "arn:", "vault:", "env:", "file:", "ref+", "secret:", "ssm:", projects/, "enc[", "enc(", "{cipher}",
    sha1-, sha256-, sha384-, sha512-, "sha256:", "sha1:", "md5:", "$2a$", "$2b$", "$2y$", "$argon2", "npm:",
    "workspace:", process.env, ssh-rsa, ssh-ed25519, "-----", pk_live_, pk_test_, "urn:", "localhost:", this., self.,
    "/^", MFkwEwYHKoZI, MIIBIjANBgkq,
    ]
  # Words that come with a number, in the names of types and algorithms.
  numbered: [
    sha, md, base, utf, int, uint, u, i, f, float, aes, rsa, hs, rs, es, ed, x, pkcs, oauth, http, ipv, v, s, ec, win,
    argon, pbkdf, tls, ssl, bytes, arg, param,
    ]
