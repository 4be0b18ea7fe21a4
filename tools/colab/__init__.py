"""Run the lessons as Colab would: on its versions, each alone in an empty folder."""
