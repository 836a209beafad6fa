# Records what PowerShell's own parser makes of the tests' lines and of any further files. It runs none of them.
#
#   pwsh -NoProfile -File scripts/record-powershell.ps1 [FILE...] > guest/tests/powershell/grammar.jsonl
using namespace System.Management.Automation.Language

$tests = Join-Path $PSScriptRoot '../guest/tests'
$lines = Get-Content "$tests/commands/powershell.txt", "$tests/powershell/samples.txt" | Where-Object { $_ -like 'PS> *' }
$texts = @($lines | ForEach-Object { $_.Substring(4).Replace('⏎', "`n") }) + @($args | ForEach-Object { [IO.File]::ReadAllText($_) })
foreach ($text in $texts) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $commands = $tree.FindAll({ $args[0] -is [CommandAst] }, $true) | ForEach-Object { $_.GetCommandName() } | Where-Object { $_ }
    [ordered]@{ text = $text; is_valid = $errors.Count -eq 0; commands = @($commands) } | ConvertTo-Json -Compress
}
