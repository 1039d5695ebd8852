# Bash completion for whorl and whorld. It reads their --help, so it is never out of date.

_whorl() {
  local cur words cword prev word help choices
  _init_completion -s || return

  local command=("$1")
  help=$("$1" --help)
  for word in "${words[@]:1:cword-1}"; do
    [[ $word != -* && $help == *ommands:*$'\n  '"$word "* ]] || break
    command+=("$word")
    help=$("${command[@]}" --help)
  done

  if [[ $prev =~ ^--[a-z-]+$ && $help =~ [\ ,]$prev\ ([a-z0-9-]+(\|[a-z0-9-]+)+) ]]; then
    choices=${BASH_REMATCH[1]//|/ }
  elif [[ $cur == -* ]]; then
    choices=$(sed -En 's/^  (-[a-z],)?(--[a-z0-9-]+).*/\2/p' <<<"$help")
  elif ((cword == ${#command[@]})); then
    choices=$(sed -En '/ommands:$/,/^$/s/^  ([a-z-]+).*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

# Where nothing fits, Bash completes file names.
complete -o default -F _whorl whorl whorld
