{#- The workflow for GitHub. -#}

{%- macro checkout() %}
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
{%- endmacro %}

{%- macro install() %}
      {%- if job.cargo.is_some() %}
      - uses: actions/download-artifact@v7
        with:
          name: tool
          path: <[ job.out ]>-tool/bin
      {%- endif %}
      - name: Install Peaberry
        run: |
          {%- for line in job.install %}
          <[ line ]>
          {%- endfor %}
          echo "$bin" >> "$GITHUB_PATH"
{%- endmacro %}

{%- macro stop_commands() %}
          # Source text and test output must not act as workflow commands.
          token=$(openssl rand -hex 16)
          echo "::stop-commands::$token"
          trap 'echo; echo "::$token::"' EXIT
{%- endmacro %}

{%- macro reports() %}
      - name: Annotate and summarise
        if: ${{ !cancelled() && hashFiles('<[ job.out ]>/summary.md') != '' }}
        run: |
          cat <[ job.out ]>/github-annotations.txt
          cat <[ job.out ]>/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: <[ job.out ]>/
          overwrite: true
{%- endmacro %}
name: <[ job.name ]>

on:
  pull_request:
  push:
    branches: [<[ main_branch ]>]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
{%- if let Some(cargo) = job.cargo %}
  install:
    runs-on: ubuntu-latest
    steps:
      # Cargo builds again only when the commit has changed.
      - uses: actions/cache@v5
        with:
          path: <[ job.out ]>-tool
          key: <[ job.name ]>.tool.${{ github.run_id }}
          restore-keys: <[ job.name ]>.tool.
      - name: Build Peaberry
        run: |
          <[ cargo ]>
      - uses: actions/upload-artifact@v6
        with:
          name: tool
          path: <[ job.out ]>-tool/bin/peaberry
          retention-days: 1
          overwrite: true
{% endif %}
  {% if job.shards > 1 %}shard{% else %}<[ job.name ]>{% endif %}:
    runs-on: ubuntu-latest
    {%- if job.cargo.is_some() %}
    needs: install
    {%- endif %}
    {%- if job.shards > 1 %}
    strategy:
      fail-fast: false
      matrix:
        shard: [{% for shard in 1..=job.shards %}<[ shard ]>{% if !loop.last %}, {% endif %}{% endfor %}]
    env:
      SHARD: ${{ matrix.shard }}
    {%- endif %}
    steps:
      {%- call checkout() %}{% endcall %}
          fetch-depth: 0 # The merge base may lie far back.
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: |
            {%- for jdk in jdks %}
            <[ jdk ]>
            {%- endfor %}
          {%- if let Some(tool) = downloads %}
          cache: <[ tool ]>
          {%- endif %}
      {%- call install() %}{% endcall %}
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: <[ job.out ]>-cache
          key: <[ job.name ]>.{% if job.shards > 1 %}${{ matrix.shard }}{% else %}all{% endif %}.${{ github.run_id }}.${{ github.run_attempt }}
          restore-keys: <[ job.name ]>.{% if job.shards > 1 %}${{ matrix.shard }}{% else %}all{% endif %}.
      - name: Test the mutants
        run: |
          {%- call stop_commands() %}{% endcall %}
          peaberry run<[ job.folder ]> ${GITHUB_BASE_REF:+--since "origin/$GITHUB_BASE_REF"} --cache-dir <[ job.out ]>-cache \
          {%- if job.shards > 1 %}
            --shard "$SHARD/<[ job.shards ]>" --out "<[ job.out ]>-shards/$SHARD" 2>&1
          {%- else %}
            --out <[ job.out ]> 2>&1
          {%- endif %}
      - uses: actions/cache/save@v5
        if: ${{ always() && steps.cache.outcome == 'success' }}
        with:
          path: <[ job.out ]>-cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
{%- if job.shards > 1 %}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: <[ job.out ]>-shards/
          retention-days: 1
          overwrite: true

  <[ job.name ]>:
    runs-on: ubuntu-latest
    needs: shard
    # A job that is skipped would count as passed.
    if: ${{ !cancelled() }}
    steps:
      {%- call checkout() %}{% endcall %}
      {%- call install() %}{% endcall %}
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
          path: <[ job.out ]>-shards
      - name: Merge the shards
        run: |
          {%- call stop_commands() %}{% endcall %}
          peaberry merge<[ job.folder ]> <[ job.out ]>-shards/* --out <[ job.out ]> 2>&1
{%- endif %}
      {%- call reports() %}{% endcall %}
