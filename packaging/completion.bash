# shellcheck shell=bash
complete -o default -C 'myna complete' myna
