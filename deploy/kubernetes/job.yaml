# A job that stops before it wastes a GPU. Copy the two init containers, the volume and the failure
# policy into your own. Replace cudawhy's image with one built from deploy/Containerfile.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  # Trying again would not fix the image.
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: {containerName: cudawhy, operator: In, values: [1]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: train
          command: [python, train.py]
          image: &image registry.example/train:1
          env: &env
            - {name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64}
          resources: &resources
            limits: {nvidia.com/gpu: 1, cpu: "4", memory: 16Gi}
          securityContext: &security
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      initContainers:
        - name: copy-cudawhy
          image: registry.example/cudawhy:0.1.0
          command: [/cudawhy/bin/cp, -Rf, /cudawhy/., /copy]
          resources:
            limits: {cpu: 200m, memory: 64Mi}
          securityContext: *security
          volumeMounts:
            - {name: cudawhy, mountPath: /copy}
        # It must see what the job will see, so give it the job's volumes too. The GPU is counted
        # once, since the two never run at the same time.
        # Without `--import, torch` or the like, a fault in any installed framework stops the job.
        - name: cudawhy
          command: [/cudawhy/bin/gate-job, python]
          image: *image
          env: *env
          resources: *resources
          securityContext: *security
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: cudawhy, mountPath: /cudawhy, readOnly: true}
      volumes:
        - name: cudawhy
          emptyDir: {sizeLimit: 128Mi}
