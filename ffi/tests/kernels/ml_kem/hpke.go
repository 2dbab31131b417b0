// Go's side of the post-quantum HPKE test. Each line in is hexadecimal fields, and so is each line out.
package main

import (
	"bufio"
	"crypto/hpke"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var fields [][]byte
		for _, field := range strings.Split(lines.Text(), " ") {
			fields = append(fields, must(hex.DecodeString(field)))
		}
		seed, ids, info, aad, enc, ciphertext := fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]
		key := must(must(hpke.NewKEM(binary.BigEndian.Uint16(ids[2:]))).DeriveKeyPair(seed))
		kdf, aead := must(hpke.NewKDF(uint16(ids[0]))), must(hpke.NewAEAD(uint16(ids[1])))

		// Opens the message, then seals it again.
		recipient := must(hpke.NewRecipient(enc, key, kdf, aead, info))
		plaintext := must(recipient.Open(aad, ciphertext))
		newEnc, sender, err := hpke.NewSender(key.PublicKey(), kdf, aead, info)
		sender = must(sender, err)
		fmt.Printf("%x %x %x %x %x %x\n", must(key.Bytes()), key.PublicKey().Bytes(), plaintext,
			must(recipient.Export("label", 40)), newEnc, must(sender.Seal(aad, plaintext)))
	}
}
