# Counts the cases behind `make check`, which counts only programs. Reads the names of .trs files.

function count_cases(file,    line, word) {
    while ((getline line < file) > 0) {
        split(line, word)
        if (line ~ /Synthesis: Tested: /) { # Criterion's; its failures include the crashes
            passed += word[7]
            failed += word[10]
        } else if (line ~ /^\[SKIP\] /) { # Criterion's too, which its synthesis leaves out
            skipped++
        } else if (line ~ /^(PASS|FAIL|SKIP) [a-zA-Z0-9_]+$/) { # from tests/support/shell.sh
            passed += word[1] == "PASS"
            failed += word[1] == "FAIL"
            skipped += word[1] == "SKIP"
        }
    }
    close(file)
}

function verdict(file,    line, word, result) {
    while ((getline line < file) > 0)
        if (split(line, word) && word[1] == ":test-result:")
            result = word[2]
    close(file)
    return result
}

{
    failed_before = failed
    count_cases(substr($0, 1, length($0) - 3) "log")
    # A program that died before it could name a case is one failure.
    if (verdict($0) !~ /^(PASS|SKIP)$/ && failed == failed_before)
        failed++
}

END {
    if (skipped)
        print skipped " skipped"
    print passed + 0 " passed, " failed + 0 " failed"
    exit failed || !passed
}
