# Names in package registries.

lists:
  # Taken down for malware.
  malicious-on-npm: [
    crossenv, cross-env.js, d3.js, fabric-js, mongose, nodesass, nodesqlite, jquery.js, openssl.js, babelcli,
    ]
  # A name that lies one edit from a popular one is taken for a slip.
  popular-on-npm: [
    react, react-dom, lodash, express, axios, chalk, commander, typescript, webpack, eslint, prettier, moment, dotenv,
    mongoose, jquery, request, debug, yargs, vitest, mocha, nodemon, cross-env, rimraf, socket.io, jsonwebtoken, bcrypt,
    bcryptjs, body-parser, tailwindcss, postcss, esbuild, rollup, puppeteer, playwright, sequelize, underscore,
    inquirer, semver, minimist, electron, svelte, redux, graphql, fastify, nodemailer, node-fetch, discord.js, ethers,
    ]
  popular-on-pypi: [
    requests, numpy, pandas, scipy, matplotlib, django, flask, fastapi, pytest, setuptools, urllib3, boto3, botocore,
    pillow, sqlalchemy, pydantic, cryptography, beautifulsoup4, selenium, tensorflow, torch, scikit-learn, pyyaml,
    jinja2, colorama, certifi, python-dateutil, python-dotenv, aiohttp, httpx, uvicorn, celery, psycopg2, pymongo,
    transformers, openai, anthropic, langchain, paramiko, virtualenv, seaborn, opencv-python, pygame,
    ]
  popular-crates: [
    serde, serde-json, tokio, anyhow, thiserror, reqwest, regex, chrono, tracing, itertools, rust-decimal,
    ]
  popular-gems: [rails, bundler, nokogiri, rspec, rubocop, sinatra, devise, sidekiq, activesupport, rest-client]
  # Real packages that happen to lie one edit from a popular one.
  neighbours: [
    preact, tslint, eclint, dotenvx, redis, bcryptjs, scrypt, boto, scapy, pyaml, jinja, psycopg, openapi, torchx,
    ipytest, tokei, pygam, grequests,
    ]
