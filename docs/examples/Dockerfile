# The grader alone. docs/grading.md says how to run it.
FROM python:3.12-slim
COPY pyproject.toml requirements.txt run.py README.md LICENSE HODL.py /course/
COPY hodl /course/hodl
COPY data /course/data
COPY notebooks /course/notebooks
RUN pip install --no-cache-dir /course
ENV HOME=/tmp
ENTRYPOINT ["hodl", "grade"]
