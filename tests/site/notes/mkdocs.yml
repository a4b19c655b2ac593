site_name: Notes
site_url: !ENV SITE_URL
theme:
  name: material
  font: false
  features: [navigation.instant]
plugins: [mdx_checks]
