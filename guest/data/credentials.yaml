# Credentials that their shape alone gives away. guest/build/credentials.rs checks this table and compiles it.
# Keys that are meant to be published, such as Stripe's `pk_live_`, do not belong here.
#
#   marks    Fixed text of three bytes or more. A token holds one of them, usually at its start.
#   before   What precedes the mark, if anything: one blank.
#   after    What follows it: text and blanks.
#   example  How to make one. The tests and the benchmark fill in its blanks at random.
#
# A blank is {ALPHABET:LENGTH}, where the length is 20, 20..40 or 20.., or it is {uuid}.
# It takes as much as it can, and gives nothing back.

alphabets:
  digit: 0-9
  hex: 0-9a-f
  upper: 0-9A-Z
  lower: 0-9a-z
  alnum: 0-9A-Za-z
  word: 0-9A-Za-z_
  url: 0-9A-Za-z_-
  dotted: 0-9A-Za-z_.-
  tilde: 0-9A-Za-z_.~-
  base64: 0-9A-Za-z+/
  padded: 0-9A-Za-z+/=_-
  escaped: 0-9A-Za-z+/=%
  django: 0-9a-z!@#$%^&*()_=+-

formats:
  # Clouds and hosting
  - name: AWS access key id
    marks: [AKIA, ASIA, ABIA, ACCA]
    after: "{upper:16}"
    example: "AKIA{upper:16}"
  - name: Amazon Bedrock long-term key
    marks: [ABSK]
    after: "{base64:100..}"
    example: "ABSK{base64:128}"
  - name: Amazon Bedrock short-term key
    marks: [bedrock-api-key-]
    after: "{base64:60..}"
    example: "bedrock-api-key-{base64:200}"
  - name: AWS session token
    marks: [IQoJb3JpZ2lu, FwoGZXIvYXdz, FQoGZXIvYXdz]
    after: "{base64:100..}"
    example: "IQoJb3JpZ2lu{base64:400}"
  - name: AWS AppSync key
    marks: [da2-]
    after: "{lower:26}"
    example: "da2-{lower:26}"
  - name: Amazon MWS token
    marks: [amzn.mws.]
    after: "{uuid}"
    example: "amzn.mws.{uuid}"
  - name: Login with Amazon client secret
    marks: [amzn1.oa2-cs.v1.]
    after: "{hex:64}"
    example: "amzn1.oa2-cs.v1.{hex:64}"
  - name: Login with Amazon token
    marks: ["Atzr|", "Atza|"]
    after: "{url:60..}"
    example: "Atzr|{url:300}"
  - name: Google API key
    marks: [AIza]
    after: "{url:35..40}"
    example: "AIza{url:35}"
  - name: Google OAuth client secret
    marks: [GOCSPX-]
    after: "{url:24..}"
    example: "GOCSPX-{url:28}"
  - name: Google OAuth access token
    marks: [ya29.]
    after: "{dotted:30..}"
    example: "ya29.{dotted:160}"
  - name: Google OAuth refresh token
    marks: ["1//0"]
    after: "{url:40..}"
    example: "1//0{url:100}"
  - name: Google Cloud Storage HMAC key
    marks: [GOOG1]
    after: "{upper:50..60}"
    example: "GOOG1{upper:56}"
  - name: Firebase messaging server key
    before: "{url:11}"
    marks: [":APA91b"]
    after: "{url:120..}"
    example: "AAAA{alnum:7}:APA91b{url:134}"
  - name: Microsoft Entra client secret
    before: "{tilde:3}"
    marks: ["7Q~", "8Q~"]
    after: "{tilde:30..35}"
    example: "{alnum:3}8Q~{tilde:34}"
  - name: Azure or Azure DevOps key
    before: "{alnum:52}"
    marks: [JQQJ99]
    after: "{alnum:26}"
    example: "{alnum:52}JQQJ99{alnum:26}"
  - name: Azure Storage or Cosmos DB key
    before: "{base64:76}"
    marks: ["+ASt", ACDb, "+ABa", "+AMC"]
    after: "{base64:6}=="
    example: "{base64:76}+ASt{alnum:6}=="
  - name: Azure Service Bus or Event Hubs key
    before: "{base64:33}"
    marks: ["+ASb", "+AEh", "+ARm", AIoT]
    after: "{base64:6}="
    example: "{base64:33}+ASb{alnum:6}="
  - name: Azure Container Registry password
    before: "{base64:42}"
    marks: ["+ACR"]
    after: "{base64:6}"
    example: "{base64:42}+ACR{alnum:6}"
  - name: Azure Functions key
    before: "{url:44}"
    marks: [AzFu]
    after: "{url:6}=="
    example: "{url:44}AzFu{alnum:6}=="
  - name: Azure AI Search key
    before: "{alnum:42}"
    marks: [AzSe]
    after: "{alnum:6}"
    example: "{alnum:42}AzSe{alnum:6}"
  - name: Alibaba Cloud access key id
    marks: [LTAI]
    after: "{alnum:12..22}"
    example: "LTAI{alnum:20}"
  - name: Tencent Cloud secret id
    marks: [AKID]
    after: "{alnum:32}"
    example: "AKID{alnum:32}"
  - name: Volcengine access key id
    marks: [AKLT]
    after: "{alnum:40..48}"
    example: "AKLT{alnum:43}"
  - name: Yandex Cloud API key
    marks: [AQVN]
    after: "{url:35..38}"
    example: "AQVN{url:36}"
  - name: Yandex Cloud static secret
    marks: [YCM, YCN, YCO, YCP]
    after: "{url:37}"
    example: "YCM{url:37}"
  - name: Yandex OAuth token
    marks: [y0_, y1_, y2_, y3_]
    after: "{url:50..}"
    example: "y0_{url:55}"
  - name: Yandex Cloud IAM token
    marks: [t1.]
    after: "{dotted:120..}"
    example: "t1.{url:100}.{url:86}"
  - name: DigitalOcean token
    marks: [dop_v1_, doo_v1_, dor_v1_]
    after: "{hex:64}"
    example: "dop_v1_{hex:64}"
  - name: Heroku key
    marks: [HRKU-]
    after: "{url:36..}"
    example: "HRKU-AA{url:58}"
  - name: Cloudflare token
    marks: [cfut_, cfat_, cfk_]
    after: "{alnum:40..}"
    example: "cfut_{alnum:48}"
  - name: Cloudflare Origin CA key
    marks: [v1.0-]
    after: "{hex:24}-{hex:100..}"
    example: "v1.0-{hex:24}-{hex:146}"
  - name: Fly.io token
    marks: [fo1_]
    after: "{url:40..}"
    example: "fo1_{url:43}"
  - name: Fly.io macaroon
    marks: [fm2_, fm1r_, fm1a_]
    after: "{base64:90..}"
    example: "fm2_{base64:200}"
  - name: Vercel token
    marks: [vcp_, vci_, vca_, vcr_, vck_]
    after: "{alnum:24..}"
    example: "vcp_{alnum:56}"
  - name: Vercel Blob token
    marks: [vercel_blob_rw_]
    after: "{word:30..}"
    example: "vercel_blob_rw_{alnum:16}_{alnum:30}"
  - name: Netlify token
    marks: [nfp_, nfc_, nfo_, nfu_, nfb_]
    after: "{alnum:30..}"
    example: "nfp_{alnum:36}"
  - name: Render key
    marks: [rnd_]
    after: "{alnum:24..}"
    example: "rnd_{alnum:28}"
  - name: Scalingo token
    marks: [tk-us-]
    after: "{url:40..}"
    example: "tk-us-{url:48}"
  - name: Deno Deploy token
    marks: [ddp_, ddo_]
    after: "{alnum:30..}"
    example: "ddp_{alnum:36}"
  - name: OpenShift token
    marks: ["sha256~"]
    after: "{url:43}"
    example: "sha256~{url:43}"
  - name: Tailscale key
    marks: [tskey-]
    after: "{url:24..}"
    example: "tskey-{url:55}"
  - name: Defined Networking key
    marks: [dnkey-]
    after: "{url:60..}"
    example: "dnkey-{url:79}"
  - name: Akamai client token
    marks: [akab-]
    after: "{lower:16}-{lower:16}"
    example: "akab-{lower:16}-{lower:16}"

  # Code hosts, registries and CI
  - name: GitHub token
    marks: [ghp_, gho_, ghu_, ghs_, ghr_]
    after: "{alnum:20..}"
    example: "ghp_{alnum:36}"
  - name: GitHub fine-grained token
    marks: [github_pat_]
    after: "{word:22..}"
    example: "github_pat_{alnum:22}_{alnum:59}"
  - name: GitLab personal token
    marks: [glpat-]
    after: "{dotted:20..}"
    example: "glpat-{dotted:20}"
  - name: GitLab deploy token
    marks: [gldt-]
    after: "{url:20..}"
    example: "gldt-{url:20}"
  - name: GitLab runner token
    marks: [glrt-, glrtr-]
    after: "{dotted:20..}"
    example: "glrt-{dotted:20}"
  - name: GitLab runner registration token
    marks: [GR1348941]
    after: "{url:20..}"
    example: "GR1348941{url:20}"
  - name: GitLab job token
    marks: [glcbt-]
    after: "{dotted:20..}"
    example: "glcbt-{dotted:24}"
  - name: GitLab trigger token
    marks: [glptt-]
    after: "{url:20..}"
    example: "glptt-{url:40}"
  - name: GitLab OAuth application secret
    marks: [gloas-]
    after: "{url:32..}"
    example: "gloas-{url:64}"
  - name: GitLab agent token
    marks: [glagent-]
    after: "{url:40..}"
    example: "glagent-{url:50}"
  - name: GitLab feed, mail, SCIM, flag or workspace token
    marks: [glft-, glimt-, glsoat-, glffct-, glwt-]
    after: "{url:20..}"
    example: "glft-{url:25}"
  - name: GitLab session cookie
    marks: ["_gitlab_session="]
    after: "{lower:32}"
    example: "_gitlab_session={lower:32}"
  - name: Atlassian token
    marks: [ATATT3, ATCTT3]
    after: "{padded:100..}"
    example: "ATATT3{url:177}={upper:8}"
  - name: Bitbucket app password
    marks: [ATBB]
    after: "{alnum:28..36}"
    example: "ATBB{alnum:32}"
  - name: Bitbucket Data Center token
    marks: [BBDC-]
    after: "{base64:40..}"
    example: "BBDC-{base64:44}"
  - name: Sourcegraph token
    marks: [sgp_]
    after: "{word:40..}"
    example: "sgp_{hex:16}_{hex:40}"
  - name: npm token
    marks: [npm_]
    after: "{alnum:36..}"
    example: "npm_{alnum:36}"
  - name: PyPI token
    marks: [pypi-AgEIcHlwaS5vcmc, pypi-AgENdGVzdC5weXBpLm9yZw]
    after: "{url:20..}"
    example: "pypi-AgEIcHlwaS5vcmc{url:150}"
  - name: RubyGems key
    marks: [rubygems_]
    after: "{hex:48}"
    example: "rubygems_{hex:48}"
  - name: NuGet key
    marks: [oy2]
    after: "{lower:43}"
    example: "oy2{lower:43}"
  - name: crates.io token
    marks: [cio]
    after: "{alnum:32}"
    example: "cio{alnum:32}"
  - name: Clojars token
    marks: [CLOJARS_]
    after: "{lower:60}"
    example: "CLOJARS_{lower:60}"
  - name: Docker Hub token
    marks: [dckr_pat_, dckr_oat_]
    after: "{url:24..}"
    example: "dckr_pat_{url:27}"
  - name: JFrog API key
    marks: [AKCp]
    after: "{alnum:60..72}"
    example: "AKCp{alnum:69}"
  - name: JFrog reference token
    marks: [cmVmdGtu]
    after: "{alnum:50..60}"
    example: "cmVmdGtu{alnum:56}"
  - name: CircleCI token
    marks: [CCIPAT_, CCIPRJ_]
    after: "{word:50..}"
    example: "CCIPAT_{alnum:22}_{hex:40}"
  - name: Buildkite token
    marks: [bkua_, bkct_, bkaa_, bkar_, bkpt_, bkpat_, bkps_]
    after: "{dotted:36..}"
    example: "bkua_{dotted:40}"
  - name: Harness token
    marks: [pat., sat.]
    after: "{url:22}.{hex:24}.{alnum:20}"
    example: "pat.{alnum:22}.{hex:24}.{alnum:20}"
  - name: Octopus Deploy key
    marks: [API-]
    after: "{upper:26..36}"
    example: "API-{upper:26}"
  - name: SonarQube token
    marks: [squ_, sqp_, sqa_]
    after: "{hex:40}"
    example: "squ_{hex:40}"
  - name: Pulumi token
    marks: [pul-]
    after: "{hex:40}"
    example: "pul-{hex:40}"
  - name: HCP Terraform token
    before: "{alnum:14}"
    marks: [".atlasv1."]
    after: "{padded:60..}"
    example: "{alnum:14}.atlasv1.{alnum:67}"
  - name: Infracost key
    marks: [ico-]
    after: "{alnum:32}"
    example: "ico-{alnum:32}"
  - name: Prefect key
    marks: [pnu_, pnb_]
    after: "{alnum:36}"
    example: "pnu_{alnum:36}"
  - name: Postman key
    marks: [PMAK-]
    after: "{hex:24}-{hex:34}"
    example: "PMAK-{hex:24}-{hex:34}"
  - name: Postman collection key
    marks: [PMAT-]
    after: "{upper:26}"
    example: "PMAT-{upper:26}"
  - name: ReadMe key
    marks: [rdme_]
    after: "{lower:60..}"
    example: "rdme_{lower:70}"
  - name: Chromatic token
    marks: [chpt_]
    after: "{hex:15..}"
    example: "chpt_{hex:15}"
  - name: Inngest signing key
    marks: [signkey-prod-, signkey-test-, signkey-branch-]
    after: "{hex:64}"
    example: "signkey-prod-{hex:64}"
  - name: Trigger.dev key
    marks: [tr_dev_, tr_prod_, tr_stg_, tr_pat_]
    after: "{alnum:20..}"
    example: "tr_dev_{alnum:20}"

  # Secret stores and identity
  - name: Vault token
    marks: [hvs., hvb., hvr.]
    after: "{url:24..}"
    example: "hvs.{url:95}"
  - name: Doppler token
    marks: [dp.pt., dp.st., dp.ct., dp.sa., dp.scim., dp.audit.]
    after: "{dotted:40..}"
    example: "dp.pt.{dotted:43}"
  - name: 1Password service account token
    marks: [ops_eyJ]
    after: "{padded:100..}"
    example: "ops_eyJ{padded:300}"
  - name: 1Password secret key
    marks: [A3-]
    after: "{upper:6}-{url:28..30}"
    example: "A3-{upper:6}-{upper:6}-{upper:5}-{upper:5}-{upper:5}-{upper:5}"
  - name: age identity
    marks: [AGE-SECRET-KEY-1]
    after: "{upper:58}"
    example: "AGE-SECRET-KEY-1{upper:58}"
  - name: JSON Web Token
    marks: [eyJ]
    after: "{url:8..}.eyJ{url:8..}.{url:8..}"
    example: "eyJ{url:33}.eyJ{url:80}.{url:43}"
  - name: PASETO local token
    marks: [v2.local., v3.local., v4.local.]
    after: "{url:60..}"
    example: "v2.local.{url:120}"
  - name: Authress key
    marks: [sc_, ext_, scauth_, authress_]
    after: "{alnum:5..30}.{alnum:4..6}.acc{url:10..33}.{padded:30..}"
    example: "sc_{alnum:16}.{alnum:4}.acc_{lower:12}.{alnum:64}"
  - name: Ory token
    marks: [ory_pat_, ory_at_, ory_rt_, ory_st_, ory_wak_]
    after: "{dotted:30..}"
    example: "ory_pat_{dotted:32}"
  - name: Stytch secret
    marks: [secret-live-, secret-test-]
    after: "{padded:34..}"
    example: "secret-live-{padded:36}"
  - name: Django generated secret key
    marks: [django-insecure-]
    after: "{django:40..}"
    example: "django-insecure-{django:50}"

  # Models
  - name: OpenAI key, and those of its kind
    marks: [sk-]
    after: "{alnum:20..}"
    example: "sk-{alnum:48}"
  - name: OpenAI project or service key
    marks: [sk-proj-, sk-svcacct-, sk-admin-, sk-None-]
    after: "{url:20..}"
    example: "sk-proj-{url:156}"
  - name: Anthropic key
    marks: [sk-ant-]
    after: "{url:20..}"
    example: "sk-ant-api03-{url:93}AA"
  - name: OpenRouter key
    marks: [sk-or-v1-]
    after: "{hex:64}"
    example: "sk-or-v1-{hex:64}"
  - name: Langfuse secret key
    marks: [sk-lf-]
    after: "{uuid}"
    example: "sk-lf-{uuid}"
  - name: Hugging Face token
    marks: [hf_, api_org_]
    after: "{alnum:30..40}"
    example: "hf_{alnum:34}"
  - name: Replicate token
    marks: [r8_]
    after: "{alnum:35..40}"
    example: "r8_{alnum:37}"
  - name: Groq key
    marks: [gsk_]
    after: "{alnum:48..}"
    example: "gsk_{alnum:52}"
  - name: xAI key
    marks: [xai-]
    after: "{alnum:60..}"
    example: "xai-{alnum:80}"
  - name: Perplexity key
    marks: [pplx-]
    after: "{alnum:40..}"
    example: "pplx-{alnum:48}"
  - name: NVIDIA key
    marks: [nvapi-]
    after: "{url:60..}"
    example: "nvapi-{url:64}"
  - name: Cerebras key
    marks: [csk-]
    after: "{lower:40..}"
    example: "csk-{lower:48}"
  - name: Fireworks key
    marks: [fw_]
    after: "{alnum:22..26}"
    example: "fw_{alnum:24}"
  - name: Together key
    marks: [tgp_v1_]
    after: "{url:40..}"
    example: "tgp_v1_{url:43}"
  - name: Anyscale key
    marks: [esecret_]
    after: "{lower:24..}"
    example: "esecret_{lower:26}"
  - name: LangSmith key
    marks: [lsv2_pt_, lsv2_sk_]
    after: "{hex:32}_{hex:10}"
    example: "lsv2_pt_{hex:32}_{hex:10}"
  - name: Pinecone key
    marks: [pcsk_]
    after: "{word:60..}"
    example: "pcsk_{alnum:6}_{alnum:63}"
  - name: Tavily key
    marks: [tvly-]
    after: "{url:30..}"
    example: "tvly-{url:32}"
  - name: Firecrawl key
    marks: [fc-]
    after: "{hex:32}"
    example: "fc-{hex:32}"
  - name: Jina key
    marks: [jina_]
    after: "{url:50..}"
    example: "jina_{url:60}"
  - name: LlamaCloud key
    marks: [llx-]
    after: "{alnum:40..}"
    example: "llx-{alnum:48}"
  - name: ElevenLabs key
    marks: [sk_]
    after: "{hex:48}"
    example: "sk_{hex:48}"
  - name: RunPod key
    marks: [rpa_]
    after: "{alnum:40..}"
    example: "rpa_{alnum:46}"
  - name: E2B key
    marks: [e2b_]
    after: "{hex:40}"
    example: "e2b_{hex:40}"
  - name: Weights & Biases key
    marks: [wandb_v1_]
    after: "{word:60..}"
    example: "wandb_v1_{word:77}"
  - name: Apify token
    marks: [apify_api_]
    after: "{alnum:30..}"
    example: "apify_api_{alnum:36}"

  # Databases and analytics
  - name: Databricks token
    marks: [dapi, dose]
    after: "{hex:32}"
    example: "dapi{hex:32}"
  - name: PlanetScale secret
    marks: [pscale_tkn_, pscale_pw_, pscale_oauth_]
    after: "{dotted:32..}"
    example: "pscale_tkn_{dotted:43}"
  - name: Supabase access token
    marks: [sbp_]
    after: "{word:40..}"
    example: "sbp_{hex:40}"
  - name: Supabase secret key
    marks: [sb_secret_]
    after: "{url:28..}"
    example: "sb_secret_{url:31}"
  - name: Neon key
    marks: [napi_]
    after: "{lower:50..}"
    example: "napi_{lower:64}"
  - name: Neon password
    marks: [npg_]
    after: "{alnum:12}"
    example: "npg_{alnum:12}"
  - name: Aiven password
    marks: [AVNS_]
    after: "{url:16..24}"
    example: "AVNS_{url:19}"
  - name: MongoDB Atlas service account secret
    marks: [mdb_sa_sk_]
    after: "{url:36..}"
    example: "mdb_sa_sk_{url:40}"
  - name: DataStax Astra token
    marks: ["AstraCS:"]
    after: "{alnum:24}:{hex:64}"
    example: "AstraCS:{alnum:24}:{hex:64}"
  - name: CockroachDB Cloud key
    marks: [CCDB1_]
    after: "{word:50..}"
    example: "CCDB1_{alnum:22}_{alnum:40}"
  - name: ClickHouse Cloud secret
    marks: ["4b1d"]
    after: "{alnum:38}"
    example: "4b1d{alnum:38}"
  - name: Confluent Cloud secret
    marks: [cflt]
    after: "{base64:60}"
    example: "cflt{base64:60}"
  - name: Xata key
    marks: [xau_]
    after: "{alnum:30..}"
    example: "xau_{alnum:33}"
  - name: Elastic Cloud key
    marks: [essu_]
    after: "{base64:60..}"
    example: "essu_{base64:90}"
  - name: dbt Cloud token
    marks: [dbtc_, dbtu_]
    after: "{url:40..}"
    example: "dbtc_{url:50}"
  - name: Airtable token
    marks: [pat]
    after: "{alnum:14}.{hex:64}"
    example: "pat{alnum:14}.{hex:64}"
  - name: PostHog personal key
    marks: [phx_]
    after: "{alnum:40..}"
    example: "phx_{alnum:47}"

  # Monitoring
  - name: Grafana Cloud token
    marks: [glc_]
    after: "{base64:32..}"
    example: "glc_{base64:120}"
  - name: Grafana service account token
    marks: [glsa_]
    after: "{alnum:32}_{hex:8}"
    example: "glsa_{alnum:32}_{hex:8}"
  - name: Grafana API key
    marks: [eyJrIjoi]
    after: "{base64:60..}"
    example: "eyJrIjoi{base64:90}"
  - name: Sentry user token
    marks: [sntryu_, sntrya_, sntryi_]
    after: "{hex:64}"
    example: "sntryu_{hex:64}"
  - name: Sentry organisation token
    marks: [sntrys_]
    after: "{padded:100..}"
    example: "sntrys_eyJ{alnum:120}_{base64:43}"
  - name: New Relic user key
    marks: [NRAK-]
    after: "{upper:27}"
    example: "NRAK-{upper:27}"
  - name: New Relic insert, query or admin key
    marks: [NRII-, NRIQ-, NRAA-, NRRA-]
    after: "{url:27..42}"
    example: "NRII-{url:32}"
  - name: New Relic licence key
    before: "{alnum:32}"
    marks: [FFFFNRAL]
    example: "{hex:32}FFFFNRAL"
  - name: Dynatrace token
    marks: [dt0c01., dt0s01., dt0s02., dt0s16.]
    after: "{alnum:8..24}.{alnum:64}"
    example: "dt0c01.{upper:24}.{upper:64}"
  - name: Honeycomb ingest key
    marks: [hcaik_, hcxik_, hcbik_]
    after: "{lower:58}"
    example: "hcaik_{lower:58}"
  - name: Axiom token
    marks: [xaat-, xapt-]
    after: "{uuid}"
    example: "xaat-{uuid}"

  # Payments and shops
  - name: Stripe or Clerk secret key
    marks: [sk_live_, sk_test_, sk_prod_, rk_live_, rk_test_, rk_prod_]
    after: "{alnum:20..}"
    example: "sk_live_{alnum:99}"
  - name: Stripe or Svix webhook secret
    marks: [whsec_]
    after: "{base64:24..}"
    example: "whsec_{base64:32}"
  - name: Square access token
    marks: [sq0atp-]
    after: "{url:22..}"
    example: "sq0atp-{url:22}"
  - name: Square application secret
    marks: [sq0csp-, sandbox-sq0csb-]
    after: "{url:40..}"
    example: "sq0csp-{url:43}"
  - name: Square OAuth token
    marks: [EAAA]
    after: "{url:60}"
    example: "EAAA{url:60}"
  - name: Braintree token
    marks: ["access_token$production$", "access_token$sandbox$"]
    after: "{lower:16}${hex:32}"
    example: "access_token$production${lower:16}${hex:32}"
  - name: PayPal access token
    marks: [A21AA]
    after: "{url:80..}"
    example: "A21AA{url:92}"
  - name: Plaid access token
    marks: [access-production-, access-development-, access-sandbox-]
    after: "{uuid}"
    example: "access-production-{uuid}"
  - name: Flutterwave secret key
    marks: [FLWSECK-, FLWSECK_TEST-]
    after: "{alnum:32}-X"
    example: "FLWSECK-{hex:32}-X"
  - name: Flutterwave encryption key
    marks: [FLWSECK_TEST]
    after: "{alnum:12}"
    example: "FLWSECK_TEST{alnum:12}"
  - name: Paddle key
    marks: [pdl_live_apikey_, pdl_sdbx_apikey_]
    after: "{word:50..}"
    example: "pdl_live_apikey_{lower:26}_{alnum:22}_{alnum:3}"
  - name: Mercado Pago token
    marks: [APP_USR-]
    after: "{digit:10..20}-{digit:6}-{hex:32}-{digit:6..12}"
    example: "APP_USR-{digit:16}-{digit:6}-{hex:32}-{digit:9}"
  - name: Polar token
    marks: [polar_oat_, polar_pat_]
    after: "{alnum:40..}"
    example: "polar_oat_{alnum:43}"
  - name: Shopify token
    marks: [shpat_, shpca_, shppa_, shpss_]
    after: "{hex:32}"
    example: "shpat_{hex:32}"
  - name: WooCommerce consumer secret
    marks: [cs_]
    after: "{hex:40}"
    example: "cs_{hex:40}"
  - name: Shippo token
    marks: [shippo_live_, shippo_test_]
    after: "{hex:40}"
    example: "shippo_live_{hex:40}"
  - name: EasyPost key
    marks: [EZAK, EZTK]
    after: "{alnum:54}"
    example: "EZAK{alnum:54}"
  - name: Duffel token
    marks: [duffel_live_, duffel_test_]
    after: "{padded:40..}"
    example: "duffel_live_{padded:43}"

  # Messages and mail
  - name: Slack token
    marks: [xoxb-, xoxp-, xoxa-, xoxr-, xoxs-, xoxo-, xoxc-]
    after: "{url:10..}"
    example: "xoxb-{digit:12}-{digit:13}-{alnum:24}"
  - name: Slack app token
    marks: [xapp-]
    after: "{url:30..}"
    example: "xapp-1-A{upper:10}-{digit:13}-{hex:64}"
  - name: Slack refresh or configuration token
    marks: [xoxe-, xoxe.xoxb-, xoxe.xoxp-]
    after: "{url:60..}"
    example: "xoxe-1-{alnum:146}"
  - name: Slack session cookie
    marks: [xoxd-]
    after: "{escaped:60..}"
    example: "xoxd-{escaped:120}"
  - name: Slack webhook
    marks: ["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"]
    after: "{base64:30..}"
    example: "hooks.slack.com/services/T{upper:10}/B{upper:10}/{alnum:24}"
  - name: Discord webhook
    marks: ["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"]
    after: "{digit:17..20}/{url:60..}"
    example: "discord.com/api/webhooks/{digit:19}/{url:68}"
  - name: Discord bot token
    marks: [MTA, MTE, MTI, MTM, MTQ]
    after: "{alnum:21..23}.{url:6}.{url:27..}"
    example: "MTA{alnum:23}.{url:6}.{url:38}"
  - name: Microsoft Teams webhook
    before: "{url:1..63}"
    marks: [".webhook.office.com/webhookb2/"]
    after: "{uuid}@{uuid}/IncomingWebhook/{hex:32}/{uuid}"
    example: "{lower:8}.webhook.office.com/webhookb2/{uuid}@{uuid}/IncomingWebhook/{hex:32}/{uuid}"
  - name: Zapier webhook
    marks: ["hooks.zapier.com/hooks/catch/"]
    after: "{digit:4..10}/{alnum:6..}"
    example: "hooks.zapier.com/hooks/catch/{digit:8}/{hex:32}"
  - name: Telegram bot token
    before: "{alnum:8..14}"
    marks: [":AA"]
    after: "{url:32..34}"
    example: "{digit:10}:AA{url:33}"
  - name: Twilio API key
    marks: [SK0, SK1, SK2, SK3, SK4, SK5, SK6, SK7, SK8, SK9, SKa, SKb, SKc, SKd, SKe, SKf]
    after: "{hex:31}"
    example: "SK4{hex:31}"
  - name: SendGrid key
    marks: [SG.]
    after: "{url:16..}.{url:16..}"
    example: "SG.{url:22}.{url:43}"
  - name: Mailgun key
    marks: [key-]
    after: "{hex:32}"
    example: "key-{hex:32}"
  - name: Mailchimp key
    before: "{hex:32}"
    marks: ["-us"]
    after: "{digit:1..2}"
    example: "{hex:32}-us{digit:2}"
  - name: Brevo key
    marks: [xkeysib-, xsmtpsib-]
    after: "{hex:64}-{alnum:16}"
    example: "xkeysib-{hex:64}-{alnum:16}"
  - name: Resend key
    marks: [re_]
    after: "{alnum:8}_{alnum:24}"
    example: "re_{alnum:8}_{alnum:24}"
  - name: MailerSend token
    marks: [mlsn.]
    after: "{hex:64}"
    example: "mlsn.{hex:64}"
  - name: Meta access token
    marks: [EAAB, EAAC, EAAD, EAAE, EAAF, EAAG, EAAH, EAAI, EAAJ, EAAK, EAAL, EAAM, EAAN,
      EAAO, EAAP, EAAQ, EAAR, EAAS, EAAT, EAAU, EAAV, EAAW, EAAX, EAAY, EAAZ]
    after: "{alnum:90..}"
    example: "EAAB{alnum:180}"
  - name: Instagram token
    marks: [IGQV, IGQW, IGAA]
    after: "{url:100..}"
    example: "IGQV{url:150}"

  # Work tools
  - name: Notion token
    marks: [ntn_]
    after: "{alnum:40..}"
    example: "ntn_{alnum:46}"
  - name: Notion integration secret
    marks: [secret_]
    after: "{alnum:43}"
    example: "secret_{alnum:43}"
  - name: Linear key
    marks: [lin_api_, lin_oauth_]
    after: "{alnum:40..}"
    example: "lin_api_{alnum:40}"
  - name: Figma token
    marks: [figd_, figu_, figr_]
    after: "{url:40..}"
    example: "figd_{url:40}"
  - name: HubSpot token
    marks: [pat-na1-, pat-na2-, pat-eu1-]
    after: "{uuid}"
    example: "pat-na1-{uuid}"
  - name: Salesforce access token
    before: "{alnum:15}"
    marks: ["!AQ", "!AR"]
    after: "{dotted:80..}"
    example: "00D{alnum:12}!AQ{alnum:94}"
  - name: Salesforce refresh token
    marks: ["5Aep861"]
    after: "{dotted:60..}"
    example: "5Aep861{dotted:80}"
  - name: Dropbox token
    marks: [sl.]
    after: "{dotted:130..}"
    example: "sl.{dotted:135}"
  - name: Contentful token
    marks: [CFPAT-]
    after: "{url:40..}"
    example: "CFPAT-{url:43}"
  - name: Typeform token
    marks: [tfp_]
    after: "{word:40..}"
    example: "tfp_{word:59}"
  - name: Frame.io token
    marks: [fio-u-]
    after: "{padded:60..}"
    example: "fio-u-{padded:64}"
  - name: Adobe client secret
    marks: [p8e-]
    after: "{url:32}"
    example: "p8e-{url:32}"
  - name: Mapbox secret token
    marks: [sk.eyJ]
    after: "{url:30..}.{url:20..}"
    example: "sk.eyJ{alnum:70}.{url:22}"
  - name: MaxMind licence key
    before: "{word:36}"
    marks: ["_mmk"]
    example: "{alnum:6}_{alnum:29}_mmk"
  - name: Intra 42 client secret
    marks: [s-s4t2ud-, s-s4t2af-]
    after: "{hex:64}"
    example: "s-s4t2ud-{hex:64}"
  - name: SettleMint token
    marks: [sm_pat_, sm_aat_, sm_sat_]
    after: "{alnum:16..}"
    example: "sm_pat_{alnum:16}"
  - name: ClickUp token
    marks: [pk_]
    after: "{digit:6..10}_{upper:32}"
    example: "pk_{digit:8}_{upper:32}"
  - name: Zoho token
    marks: ["1000."]
    after: "{hex:32}.{hex:32}"
    example: "1000.{hex:32}.{hex:32}"
  - name: LaunchDarkly SDK key
    marks: [sdk-]
    after: "{uuid}"
    example: "sdk-{uuid}"
  - name: Bitcoin extended private key
    marks: [xprv, yprv, zprv]
    after: "{alnum:107}"
    example: "xprv{alnum:107}"
