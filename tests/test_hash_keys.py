"""What `warpsift hash` prints for key derivations: salts, PHC strings and JSON."""

import base64
import hashlib
import shutil
import subprocess

import pytest
from harness import finish


def derive(target, lines, *args):
    process = target.start("hash", *args, stdin=subprocess.PIPE)
    return finish(process, "\n".join(lines)).ok()


def unpadded(hex_text):
    return base64.b64encode(bytes.fromhex(hex_text)).decode().rstrip("=")


def test_scrypt_prints_a_fresh_salt_with_each_key(cpu):
    lines = derive(cpu, ["same"] * 50, "-a", "scrypt", "--params", "N=16,r=1").out.split()
    keys = dict(map(bytes.fromhex, line.split(":")) for line in lines)
    assert len(keys) == 50
    assert {len(salt) for salt in keys} == {16}
    assert keys == {salt: hashlib.scrypt(b"same", salt=salt, n=16, r=1, p=1) for salt in keys}


def test_scrypts_defaults_and_a_salt_in_hex(cpu):
    key = hashlib.scrypt(b"a", salt=b"\0\xff", n=16384, r=8, p=1)
    assert derive(cpu, ["a"], "-a", "scrypt", "--salt-hex", "00FF").out == f"00ff:{key.hex()}\n"


def test_argon2s_json_holds_the_phc_string_and_its_parts(cpu):
    args = ["-a", "argon2d", "--params", " M=32, t=1,v=16,", "--length", 5, "--salt", 'a "salt"']
    (line,) = derive(cpu, ["a"], *args, "--json").events("hash")
    assert (bytes.fromhex(line["salt"]), len(line["digest"])) == (b'a "salt"', 10)
    salt, tag = unpadded(line["salt"]), unpadded(line["digest"])
    assert line["phc"] == f"$argon2d$v=16$m=32,t=1,p=4${salt}${tag}"
    assert derive(cpu, ["a"], *args).out == line["phc"] + "\n"


@pytest.mark.tooling
@pytest.mark.parametrize("algo", ["argon2i", "argon2id"])
def test_php_accepts_our_argon2_strings(cpu, algo):
    if not shutil.which("php"):
        pytest.skip("PHP is not installed")
    words = ["correct horse", "pässword", "x" * 200]
    strings = derive(cpu, words, "-a", algo, "--params", "m=32,t=3,p=2").out.split()
    code = "foreach (array_slice($argv, 2) as $word) echo (int)password_verify($word, $argv[1]);"
    verdicts = [
        subprocess.check_output(["php", "-r", code, string, *words], text=True)
        for string in strings
    ]
    assert verdicts == ["100", "010", "001"]
