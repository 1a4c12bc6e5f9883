# Two replicas of nod on a durable Redis. The Secret is made apart: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nod

resources:
  - namespace.yaml
  - server.yaml
  - redis.yaml

# Its name follows its content, so a change rolls the replicas one at a time.
configMapGenerator:
  - name: nod
    files: [nod.yaml=config.yaml]

images:
  - name: nod
    newName: registry.example.invalid/nod # where you pushed the image
    newTag: local
