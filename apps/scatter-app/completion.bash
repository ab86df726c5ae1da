# Bash completion for scatter-app. Commands and options come from its help, so they are never out of date.
# In zsh, run `autoload -U bashcompinit && bashcompinit` first.

_scatter_app() {
  local program=${COMP_WORDS[0]/#\~/$HOME} typed=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help 2>/dev/null | sed -n '/ommands:$/,/^$/s/^  \([a-z]\{1,\}\) .*/\1/p')"
  elif [[ $typed == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^ *\(-[a-z], *\)\{0,1\}\(--[a-z-]*\).*/\2/p')
  else
    return # The shell completes a file's name.
  fi
  # shellcheck disable=SC2207 # No word holds a space, and older shells lack mapfile.
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}

complete -o default -o bashdefault -F _scatter_app scatter-app
