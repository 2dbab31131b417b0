// Drives the AWS SDK for Go, and checks its results with the standard library.
package main

import (
	"bytes"
	"context"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"log"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func check(holds bool, what string) {
	if !holds {
		log.Panic("wrong: ", what)
	}
}

func raises[E error](_ any, err error) {
	var wanted E
	if !errors.As(err, &wanted) {
		log.Panicf("expected %T, got %v", wanted, err)
	}
}

func create(client *kms.Client, usage types.KeyUsageType) (*string, *ecdsa.PublicKey) {
	input := kms.CreateKeyInput{KeySpec: types.KeySpecEccNistP256, KeyUsage: usage}
	id := must(client.CreateKey(ctx, &input)).KeyMetadata.KeyId
	der := must(client.GetPublicKey(ctx, &kms.GetPublicKeyInput{KeyId: id})).PublicKey
	return id, must(x509.ParsePKIXPublicKey(der)).(*ecdsa.PublicKey)
}

func main() {
	client := kms.New(kms.Options{
		Region:       os.Getenv("AWS_REGION"),
		BaseEndpoint: aws.String(os.Getenv("AWS_ENDPOINT_URL_KMS")),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
			return aws.Credentials{AccessKeyID: id, SecretAccessKey: secret}, nil
		}),
	})

	id, public := create(client, types.KeyUsageTypeSignVerify)
	alias, algorithm := aws.String("alias/team-go"), types.SigningAlgorithmSpecEcdsaSha256
	must(client.CreateAlias(ctx, &kms.CreateAliasInput{AliasName: alias, TargetKeyId: id}))
	digest := sha256.Sum256([]byte("hello"))
	sign := kms.SignInput{KeyId: alias, Message: digest[:], MessageType: types.MessageTypeDigest, SigningAlgorithm: algorithm}
	signature := must(client.Sign(ctx, &sign)).Signature
	check(ecdsa.VerifyASN1(public, digest[:], signature), "the signature")
	verify := kms.VerifyInput{KeyId: id, Message: []byte("hello"), Signature: signature, SigningAlgorithm: algorithm}
	check(must(client.Verify(ctx, &verify)).SignatureValid, "the verdict")
	verify.Message = []byte("other")
	raises[*types.KMSInvalidSignatureException](client.Verify(ctx, &verify))

	must(client.DisableKey(ctx, &kms.DisableKeyInput{KeyId: id}))
	raises[*types.DisabledException](client.Sign(ctx, &sign))
	due := must(client.ScheduleKeyDeletion(ctx, &kms.ScheduleKeyDeletionInput{KeyId: id})).DeletionDate
	facts := must(client.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: alias})).KeyMetadata
	check(facts.KeyState == types.KeyStatePendingDeletion && facts.DeletionDate.Equal(*due), "the state")
	raises[*types.NotFoundException](client.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: aws.String("alias/team-none")}))
	raises[*types.UnsupportedOperationException](client.CreateKey(ctx, &kms.CreateKeyInput{}))

	id, public = create(client, types.KeyUsageTypeKeyAgreement)
	own := must(ecdh.P256().GenerateKey(rand.Reader))
	derived := must(client.DeriveSharedSecret(ctx, &kms.DeriveSharedSecretInput{
		KeyId:                 id,
		KeyAgreementAlgorithm: types.KeyAgreementAlgorithmSpecEcdh,
		PublicKey:             must(x509.MarshalPKIXPublicKey(own.PublicKey())),
	}))
	check(bytes.Equal(derived.SharedSecret, must(own.ECDH(must(public.ECDH())))), "the shared secret")

	keys := 0
	for pages := kms.NewListKeysPaginator(client, &kms.ListKeysInput{Limit: aws.Int32(1)}); pages.HasMorePages(); {
		keys += len(must(pages.NextPage(ctx)).Keys)
	}
	check(keys == 2, "the listing")
}
