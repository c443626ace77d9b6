# Bash completion for warpsift. The build writes _warpsift_tables from the option tables.
# shellcheck shell=bash

# _warpsift_tables COMMAND FLAG sets commands, flags, verbs and takes_files. If the flag takes a
# value, it sets value too: to FILE, or to WORD and any choices.
# %TABLES%

_warpsift() {
    local commands flags='' verbs='' takes_files='' value='' words=''
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    # Bash makes three words of --flag=value.
    if [ "$current" = = ]; then
        current=''
    elif [ "$previous" = = ]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    _warpsift_tables "${COMP_WORDS[1]}" "$previous"

    if [ "$COMP_CWORD" = 1 ]; then
        words="$commands --help --version"
    elif [[ $value == WORD* ]]; then
        words=${value#WORD}
    elif [[ -z $value && $current == -* ]]; then
        words=$flags
    elif [[ -n $value || -n $takes_files ]]; then
        compopt -o default 2>/dev/null
    elif [[ $COMP_CWORD == 2 && -n $verbs ]]; then
        words=$verbs
    else
        words=$flags
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -F _warpsift warpsift
