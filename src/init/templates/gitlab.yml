{#- The jobs for GitLab. -#}

{%- macro placement() %}
  stage: <[ stage ]>
  interruptible: true
  rules:
  {%- if on_merge_requests %}
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  {%- endif %}
    - if: $CI_COMMIT_BRANCH{% if !on_all_branches %} == $CI_DEFAULT_BRANCH{% endif %}
{%- endmacro %}

{%- macro without_default_scripts() %}
  before_script: []
  after_script: []
{%- endmacro %}

{%- macro install() %}
    - |
    {%- for line in job.install %}
      <[ line ]>
    {%- endfor %}
{%- endmacro %}

{%- macro reports() %}
  artifacts:
    when: always
    expire_in: 30 days
    paths:
      - <[ job.out ]>/
    reports:
      codequality: <[ job.out ]>/gl-code-quality-report.json
{%- endmacro %}

{%- if let Some(cargo) = job.cargo %}
<[ job.name ]>-install:
  image: rust:1-bookworm
  {%- call placement() %}{% endcall %}
  needs: []
  {%- call without_default_scripts() %}{% endcall %}
  # Cargo builds again only when the commit has changed.
  cache:
    key: <[ job.name ]>-tool
    paths:
      - <[ job.out ]>-tool/
  script:
    - |
      <[ cargo ]>
  artifacts:
    expire_in: 1 day
    paths:
      - <[ job.out ]>-tool/bin/peaberry
{% endif %}
<[ job.name ]>{% if job.shards > 1 %}-shard{% endif %}:
  image: <[ image ]>
  {%- call placement() %}{% endcall %}
  needs: [{% if job.cargo.is_some() %}<[ job.name ]>-install{% endif %}]
  {%- if job.shards > 1 %}
  parallel: <[ job.shards ]>
  {%- endif %}
  {%- if drops_default_scripts %}
  {%- call without_default_scripts() %}{% endcall %}
  {%- endif %}
  variables:
    GIT_DEPTH: "0" # The merge base may lie far back.
  cache:
    key: <[ job.name ]>{% if job.shards > 1 %}-$CI_NODE_INDEX{% endif %}-$CI_COMMIT_REF_SLUG
    fallback_keys:
      - <[ job.name ]>{% if job.shards > 1 %}-$CI_NODE_INDEX{% endif %}-$CI_DEFAULT_BRANCH
    when: always
    paths:
      - <[ job.out ]>-cache/
  script:
    {%- call install() %}{% endcall %}
    - |
      since=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      if [ -z "$since" ] && [ "${CI_COMMIT_BRANCH:-}" != "$target" ]; then
        since=refs/remotes/origin/$target
        git fetch --quiet origin "+refs/heads/$target:$since"
      fi
    - |
      "$bin/peaberry" run<[ job.folder ]> ${since:+--since "$since"} --cache-dir <[ job.out ]>-cache \
{%- if job.shards > 1 %}
        --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "<[ job.out ]>-shards/$CI_NODE_INDEX"
  artifacts:
    when: always
    expire_in: 1 day
    paths:
      - <[ job.out ]>-shards/

<[ job.name ]>:
  image: <[ image ]>
  {%- call placement() %}{% endcall %}
  needs: [{% if job.cargo.is_some() %}<[ job.name ]>-install, {% endif %}<[ job.name ]>-shard]
  {%- call without_default_scripts() %}{% endcall %}
  cache: []
  script:
    {%- call install() %}{% endcall %}
    - |
      "$bin/peaberry" merge<[ job.folder ]> <[ job.out ]>-shards/* --out <[ job.out ]>
{%- else %}
        --out <[ job.out ]>
{%- endif %}
  {%- call reports() %}{% endcall %}
