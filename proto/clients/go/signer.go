package eccd

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"fmt"
	"io"
	"slices"
)

var (
	curves    = map[string]func() elliptic.Curve{"ecdsa-p256": elliptic.P256, "ecdsa-p384": elliptic.P384, "ecdsa-p521": elliptic.P521}
	hashNames = map[crypto.Hash]string{crypto.SHA256: "sha256", crypto.SHA384: "sha384", crypto.SHA512: "sha512"}
)

// A Signer is a [crypto.Signer] whose private key stays in the server. Its concurrent calls are merged.
type Signer struct {
	client  *Client
	name    string
	version uint32
	public  crypto.PublicKey
}

var _ crypto.Signer = (*Signer)(nil)

// Signer is for a stored Ed25519 key, or an ECDSA key on a NIST curve. Version 0 is the one that is
// current now. The signer keeps to it, so that a rotation does not part it from its certificate.
func (c *Client) Signer(ctx context.Context, name string, version uint32) (*Signer, error) {
	key, err := c.GetKey(ctx, GetKeyRequest{Name: name})
	if err != nil {
		return nil, err
	}
	if version == 0 {
		version = key.CurrentVersion
	}
	i := slices.IndexFunc(key.Versions, func(v KeyVersion) bool { return v.Version == version })
	if i < 0 {
		return nil, newError("NOT_FOUND", "VERSION_NOT_FOUND", fmt.Sprintf("the key %s has no version %d", name, version))
	}
	signer, raw := &Signer{client: c, name: name, version: version}, key.Versions[i].PublicKey
	switch curve := curves[key.Algorithm]; {
	case curve != nil:
		if signer.public, err = ecdsa.ParseUncompressedPublicKey(curve(), raw); err != nil {
			return nil, badAnswer()
		}
	case key.Algorithm == "ed25519":
		if signer.public = ed25519.PublicKey(raw); len(raw) != ed25519.PublicKeySize {
			return nil, badAnswer()
		}
	default:
		return nil, newError("INVALID_ARGUMENT", "WRONG_PURPOSE", "Go has no type for a signing key of "+key.Algorithm)
	}
	return signer, nil
}

// Public is an [ed25519.PublicKey] or an [*ecdsa.PublicKey].
func (s *Signer) Public() crypto.PublicKey { return s.public }

// Sign reads its arguments as the standard library's keys do, and waits for at most [Options.Timeout].
// ECDSA takes a digest of SHA-256, SHA-384 or SHA-512, and gives DER.
func (s *Signer) Sign(_ io.Reader, digest []byte, opts crypto.SignerOpts) ([]byte, error) {
	request := SignRequest{Key: s.name, KeyVersion: &s.version}
	if digest == nil {
		digest = []byte{}
	}
	var hash crypto.Hash
	if opts != nil {
		hash = opts.HashFunc()
	}
	if options, ok := opts.(*ed25519.Options); ok && options.Context != "" {
		request.Context = []byte(options.Context)
	}
	switch _, isEd25519 := s.public.(ed25519.PublicKey); {
	case isEd25519 && hash == 0:
		request.Message = digest
	case isEd25519 && hash == crypto.SHA512:
		request.Digest, request.Prehash = digest, true
	case !isEd25519 && hashNames[hash] != "":
		request.Digest, request.Hash = digest, hashNames[hash]
	case !isEd25519 && hash == 0:
		request.Digest, request.Hash = digest, fmt.Sprint("sha", 8*len(digest))
	default:
		return nil, newError("INVALID_ARGUMENT", "UNKNOWN_NAME", "this key signs no digest of "+hash.String())
	}
	signed, err := s.client.Sign(context.Background(), request)
	if err != nil {
		return nil, err
	}
	return signed.Signature, nil
}
